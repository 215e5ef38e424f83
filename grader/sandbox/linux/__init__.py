"""The protections and gauges that only Linux has."""
