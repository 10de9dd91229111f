from pcteach.adapters.online import online_signs as online_signs
