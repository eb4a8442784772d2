import re

from tools.paths import ROOT


def squeezed(text):
    return re.sub(r"\s+", "", text)


def test_each_example_is_real_code():
    sources = (file for folder in ("src", "tests") for file in (ROOT / folder).rglob("*"))
    code = squeezed("".join(file.read_text() for file in sources if file.suffix in (".h", ".cpp")))
    examples = re.findall(r"```cpp(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(), re.DOTALL)
    assert examples
    assert [example for example in examples if squeezed(example) not in code] == []
