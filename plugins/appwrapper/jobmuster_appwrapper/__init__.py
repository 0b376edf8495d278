"""CodeFlare AppWrapper."""
