from regwidgets.cli import main

raise SystemExit(main())
