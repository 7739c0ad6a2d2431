// In a file or a notebook, the documents come with the page.

viewer.show(settings.documents.map(Doc.fromLine), documentInAddress());
if (!settings.documents.length) say("No documents.");
