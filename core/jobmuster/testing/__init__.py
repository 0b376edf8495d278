"""The pytest kit for jobmuster and for plugin authors."""
