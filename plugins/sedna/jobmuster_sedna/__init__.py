"""KubeEdge Sedna."""
