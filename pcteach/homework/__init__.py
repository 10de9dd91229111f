"""Generating the students' copies of a problem set, and marking their submissions."""
