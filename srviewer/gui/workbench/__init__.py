"""The workbench: seeing, measuring and publishing the differences."""
