"""Wrappers that give each reference the signature of its kernel.

An adapter unpacks the input, stops the reference at its budget and records its states.
"""
