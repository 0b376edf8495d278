pytest_plugins = ["jobmuster.testing", "pytester"]
