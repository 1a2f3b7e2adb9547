"""Files in and out: upload, preview, import and export."""
