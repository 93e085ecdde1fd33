from gen_ci.cli.main import main

main()
