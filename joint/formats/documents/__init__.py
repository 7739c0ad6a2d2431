"""Mail, Word, PDF, web pages, subtitles and plain text."""
