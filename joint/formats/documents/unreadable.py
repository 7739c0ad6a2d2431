"""Files of a known kind that are not plain text. Read as text, they would give nonsense or a puzzling error."""

from pathlib import Path

from joint.errors import JointError
from joint.files import display_name, extension

_CAUSES = {
    ".doc .rtf .odt .pages .wpd": "this word processor's format is not read; save it as .docx",
    ".xls .xlsb .ods .numbers": "this spreadsheet format is not read; save the sheet as .xlsx or CSV (UTF-8) first",
    ".ppt .pps .ppsx .odp": "this format of slides is not read; save it as .pptx",
    ".epub .mobi .mht .mhtml .xps .ps": "this format is not read; save it as PDF",
    ".pst .ost .olm": "Outlook's mailboxes are not read; export the mail as .msg, .eml or .mbox",
    ".zip .tar .tgz .7z .rar .zst": "an archive is not read; unpack it",
    ".png .jpg .jpeg .gif .tif .tiff .bmp .webp .heic": "an image holds no text; run OCR on it",
    ".mp3 .wav .m4a .ogg .flac .mp4 .mov .mkv .webm": "a recording holds no text; transcribe it, as to .vtt",
}
_CAUSE_OF = {suffix: cause for suffixes, cause in _CAUSES.items() for suffix in suffixes.split()}
_SIGNATURES = {
    b"%PDF-": "is a PDF; name it .pdf, or pass --from pdf",
    b"{\\rtf": "is RTF, which is not read; save it as .docx",
    b"PK\3\4": "is a zip archive; unpack it or, if Office saved it, name it .docx, .xlsx or .pptx",
    b"\xd0\xcf\x11\xe0": "is encrypted, or in an older Office format; save it in a newer one, with no password",
}


def refuse_by_name(path: str | Path) -> None:
    if cause := _CAUSE_OF.get(extension(path)):
        raise JointError(f"{path}: {cause}")


def refuse_by_start(start: bytes, path: str | Path) -> None:
    for signature, cause in _SIGNATURES.items():
        if start.startswith(signature):
            raise JointError(f"{display_name(path)}: {cause}")
