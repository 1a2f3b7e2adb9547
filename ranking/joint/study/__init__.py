"""The paper's own experiment, and our router tried beside it: what `gainsay joint-effort` reports."""
