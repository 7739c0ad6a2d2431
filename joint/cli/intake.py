import sys
from argparse import Namespace
from collections.abc import Iterator

from joint import formats
from joint.cli.documents import read_file
from joint.document import Document
from joint.errors import JointError
from joint.formats.writing import WORD_A_LINE

SOME_SKIPPED = 3  # an exit status


class Intake:
    """The documents of all files. It reports what it cannot read, and goes on."""

    def __init__(self, files: list[str], output_format: str, options: Namespace, is_quiet: bool = False) -> None:
        self.files, self.options, self.is_quiet = files, options, is_quiet
        self.output_format = output_format
        self.read = self.skipped = 0

    def __iter__(self) -> Iterator[Document]:
        for file in self.files:
            before = self.read
            try:
                is_json = (self.options.format or formats.format_of(file)) == "jsonl"
                keep = self.options.mentions == "given" or (self.options.mentions is None and is_json)
                for number, document in enumerate(read_file(file, self.options, self._skip), 1):
                    if self.output_format in WORD_A_LINE and not document.text.strip():
                        self._skip(JointError(f"{file}: document {number} is empty; {self.output_format} needs words"))
                        continue
                    self.read += 1
                    yield document if keep else document.unannotated()
            except JointError as error:
                self._skip(error if self.read == before else JointError(f"{error}. The rest of the file is skipped"))

    def _skip(self, error: JointError) -> None:
        self.skipped += 1
        if not self.is_quiet:
            print(f"joint: {error}", file=sys.stderr)

    def conclude(self) -> int:
        """The exit status."""
        if self.skipped and self.read:
            print(f"Documents linked: {self.read:,}. Skipped, as said above: {self.skipped:,}.", file=sys.stderr)
            return SOME_SKIPPED
        return int(self.skipped > 0)
