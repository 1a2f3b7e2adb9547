from annotator.jobs.kinds import Kind, declare

IMPORT = declare(Kind("import", "Importing", "annotator.transfers.imports.run_import", series="import"))
UNDO_IMPORT = declare(
    Kind("undo-import", "Undoing an import", "annotator.transfers.imports.run_undo", series="import")
)
