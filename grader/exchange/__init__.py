"""The files that course platforms and spreadsheets give and take."""
