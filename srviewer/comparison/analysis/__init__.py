"""The numbers behind the workbench: maps, profiles, spectra, and where results differ."""
