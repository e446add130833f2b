extends "stage.gd"
## For what exists only in 3D. Places here are plain global coordinates.


func variants():
	return [""]


## A static box between two corners.
func block(low, high, kind = "StaticBody", parent: Variant = self):
	var size = high - low
	return solid(kind, box(size.x, size.z, size.y), (low + high) / 2, parent)
