import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace

from joint import formats
from joint.cli.documents import read_file
from joint.cli.linked_inputs import LinkedAlready, holds_predictions
from joint.document import Document, Layer, Mention
from joint.errors import JointError
from joint.formats.writing import check_writable
from joint.review.checked import is_checked

SOME_SKIPPED = 3  # an exit status
Outcome = Document | JointError


class Intake:
    """The documents of all files. It reports what cannot be read, linked or written, and goes on."""

    def __init__(self, files: list[str], options: Namespace, is_quiet: bool = False) -> None:
        self.files, self.options, self.is_quiet = files, options, is_quiet
        self._taken = self._lost = self.skipped = 0

    def __iter__(self) -> Iterator[Document]:
        linked = set(filter(holds_predictions, self.files)) if len(self.files) > 1 else set()
        known = LinkedAlready([file for file in self.files if file in linked and len(linked) < len(self.files)])
        repeats = 0
        for file in self.files:
            for document in self._documents_of(file, file in linked):
                if file not in linked and Layer.MENTIONS not in document.layers and known.take(document):
                    repeats += 1
                    continue
                if file not in linked and known.has_other_text(document):
                    self._say(f"{document.id}: its text has changed since it was linked, so both versions are kept")
                self._taken += 1
                yield document
        if repeats:
            self._say(f"documents that the linked input has already, and that are not added again: {repeats:,}")

    def _documents_of(self, file: str, is_linked: bool) -> Iterator[Document]:
        """Among several files, --from and --column are not meant for one that `is_linked`."""
        options = Namespace(**vars(self.options) | {"format": None, "column": []}) if is_linked else self.options
        count, has_mentions, has_unconfirmed = 0, False, False
        try:
            is_json = (options.format or formats.format_of(file)) == "jsonl"
            keep = options.mentions == "given" or (options.mentions is None and is_json)
            for document in read_file(file, options, self._skip, needs_mentions=keep):
                count += 1
                has_mentions |= Layer.MENTIONS in document.layers
                has_unconfirmed |= keep and any(map(_is_typed_in, document.mentions))
                yield document if keep else _to_find_anew(document)
            if options.mentions == "given" and count and not has_mentions:
                self._say(f"{file} gives no mentions, so the model finds them")
            if has_unconfirmed:
                self._say(f'{file}: its mentions are linked anew; mark one `"confirmed": true` to keep its entity')
        except JointError as error:
            self._skip(JointError(f"{error}. The rest of the file is skipped") if count else error)

    def without_failures(self, outcomes: Iterable[Outcome]) -> Iterator[Document]:
        for outcome in outcomes:
            if isinstance(outcome, JointError):
                self.lose(outcome)
            else:
                yield outcome
        if self._lost and not self.read:
            raise JointError("none of the documents could be linked")

    def writable(self, linked: Iterable[Document], format: str) -> Iterator[Document]:
        """Yield the linked documents that the output's format can hold."""
        lost_before = self._lost
        for number, document in enumerate(linked, 1):
            try:
                check_writable(document, format)
            except JointError as error:
                name = f"document {number}" + ("" if document.id is None else f" ({document.id!r})")
                self.lose(JointError(f"{name} is left out: {error}"))
            else:
                yield document
        if self._lost > lost_before and not self.read:
            raise JointError(f"{format} can hold none of the documents")

    def lose(self, error: JointError) -> None:
        """A document that was read."""
        self._lost += 1
        self._skip(error)

    @property
    def read(self) -> int:
        """Less those that were lost later."""
        return self._taken - self._lost

    def _skip(self, error: JointError) -> None:
        self.skipped += 1
        self._say(str(error))

    def _say(self, message: str) -> None:
        if not self.is_quiet:
            print(f"joint: {message}", file=sys.stderr)

    def conclude(self) -> int:
        """The exit status."""
        if self.skipped and self.read:
            print(f"Documents linked: {self.read:,}. Skipped, as said above: {self.skipped:,}.", file=sys.stderr)
            return SOME_SKIPPED
        return int(self.skipped > 0)


def _is_typed_in(mention: Mention) -> bool:
    """A link with no score is a person's, and not an earlier prediction."""
    return bool(mention.entity) and not is_checked(mention) and mention.score is None


def _to_find_anew(document: Document) -> Document:
    if Layer.REVIEWED not in document.layers:
        return document.unannotated()
    checked = list(filter(is_checked, document.mentions))
    return replace(document, mentions=checked, layers=document.layers | {Layer.PARTIAL})
