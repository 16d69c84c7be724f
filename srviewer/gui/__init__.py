"""The window. Its widgets only draw the state of a comparison and send it intent."""
