"""The websocket that Sedna's local controllers dial."""
