"""One implementation of create, adopt, release, update and delete for every child."""
