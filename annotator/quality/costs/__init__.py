"""Joint effort as people meet it: the costs and profit pages, and what `gainsay joint-effort` shows."""
