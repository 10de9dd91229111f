from pcteach.adapters.amp import iterate_amp as iterate_amp
