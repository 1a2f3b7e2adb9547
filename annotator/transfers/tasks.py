from annotator.jobs.kinds import Kind, declare

HANDLER = "annotator.transfers.imports.run_import"
IMPORT = declare(Kind("import", "Importing", HANDLER, series="import"))
UNDO_IMPORT = declare(Kind("undo-import", "Undoing an import", HANDLER, series="import"))
