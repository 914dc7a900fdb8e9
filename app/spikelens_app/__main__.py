from spikelens_app.cli import main

raise SystemExit(main())
