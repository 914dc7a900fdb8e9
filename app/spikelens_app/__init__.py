"""The command line, the server and the page. It depends on `spikelens`, never the reverse."""
