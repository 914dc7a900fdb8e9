"""Stand-ins for the two modules that need a library which Pyodide lacks: PyAV and safetensors."""
