from pcteach.adapters.plateau import search_plateaus as search_plateaus
