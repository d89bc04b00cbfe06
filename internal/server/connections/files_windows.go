package connections

// fileLimit is ours to choose, since Windows sets none on sockets.
func fileLimit() int { return mostFiles }
