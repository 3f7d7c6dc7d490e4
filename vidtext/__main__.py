from vidtext.cli.main import main

raise SystemExit(main())
