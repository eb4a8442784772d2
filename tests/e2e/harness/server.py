"""llama-server on loopback, for the length of a `with` block."""

import http.client
import json
import re
import time
from contextlib import closing, contextmanager

from tests.e2e.harness.host import TIMEOUT

_ADDRESS = "127.0.0.1"
_LISTENING = re.compile(r"listening on http://[\d.]+:(\d+)")


class Server:
    def __init__(self, process):
        self.process = process
        self.port = self._wait_for_port()
        # The finished `Run`, once the block has ended.
        self.run = None

    def connect(self):
        return http.client.HTTPConnection(_ADDRESS, self.port, timeout=TIMEOUT)

    def request(self, method, path, body=None):
        """Returns the status and the decoded JSON."""
        with closing(self.connect()) as connection:
            connection.request(method, path, None if body is None else json.dumps(body))
            response = connection.getresponse()
            return response.status, json.load(response)

    def post(self, path, **body):
        status, answer = self.request("POST", path, body)
        assert status == 200, answer
        return answer

    def complete(self, prompt, tokens=8, **options):
        """Generates exactly `tokens` tokens, greedily. The prompt is text or a list of tokens."""
        defaults = {"temperature": 0, "ignore_eos": True, "return_tokens": True}
        return self.post("/completion", prompt=prompt, n_predict=tokens, **defaults | options)

    def _wait_for_port(self):
        """The server picks a free port itself, and names it once the model is loaded."""
        deadline = time.monotonic() + TIMEOUT
        while not (listening := _LISTENING.search(self.process.log())):
            assert self.process.popen.poll() is None, "the server ended before it listened"
            assert time.monotonic() < deadline, "the server does not listen"
            time.sleep(0.02)
        return int(listening[1])


@contextmanager
def serve(host, model, *flags, settings=None, check=True):
    """Has one slot and a context of 2048, unless `flags` say otherwise."""
    fixed = ["--host", _ADDRESS, "--port", 0, "--no-webui", "-np", 1, "-c", 2048]
    process = host.start("llama-server", model, *fixed, *flags, settings=settings)
    try:
        server = Server(process)
        yield server
    except BaseException:
        process.popen.kill()
        process.finish(check=False)
        raise
    process.popen.terminate()
    server.run = process.finish(check)
