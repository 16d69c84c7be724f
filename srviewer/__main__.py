from srviewer.cli import main

main()
