from pcteach.adapters.reinforcement import reinforced_bp as reinforced_bp
