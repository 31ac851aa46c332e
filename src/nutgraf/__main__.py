from nutgraf.cli import main

raise SystemExit(main())
