"""The demo as static files. The views run in the visitor's browser, in Pyodide."""
