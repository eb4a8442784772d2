"""Runs in the Python for Windows. Each line of input names a model and properties, and gets a result."""

import io
import json
import sys
import time

import openvino


def main() -> None:
    core = openvino.Core()
    for line in sys.stdin:
        path, properties = json.loads(line)
        blob = io.BytesIO()
        start = time.process_time()
        error = None
        try:
            core.compile_model(core.read_model(path), "NPU", properties).export_model(blob)
        except RuntimeError as failure:
            error = " ".join(str(failure).split())
        result = {"error": error, "seconds": time.process_time() - start, "size": len(blob.getvalue())}
        print(f"\nRESULT {json.dumps(result)}", flush=True)


if __name__ == "__main__":
    main()
