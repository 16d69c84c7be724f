"""What is being compared: source, panes, camera and cached results. Nothing here uses Qt."""
