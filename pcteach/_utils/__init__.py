"""Private utilities that every layer may import. They import nothing else from pcteach."""
