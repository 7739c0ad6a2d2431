// In a file or a notebook, the documents come with the page.

viewer.show(
  settings.documents.map(({ id, line }, number) => Object.assign(new Doc({ ...JSON.parse(line), id }, number), { line })),
  documentInAddress(),
);
if (!settings.documents.length) say("No documents.");
