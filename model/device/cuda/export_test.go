package cuda

import "errors"

// Product is a launch of one of the tiles' kernels.
type Product struct{ Rows, Cols, Depth, Blocks int }

// ProductsOf returns the products that some work launches on a device of 80 GiB that runs nothing.
func ProductsOf(work func(*Device)) (products []Product) {
	var all []operation
	work(&Device{Info: Info{Memory: 80 << 30}, err: errors.New("there is no GPU"), profiled: &all})
	for _, op := range all {
		for _, t := range tiles {
			var sides []uint64
			switch op.kernel {
			case t.multiply:
				sides = op.args[6:]
			case t.addTransposed:
				sides = op.args[4:]
			default:
				continue
			}
			blocks := op.blocks[0] * op.blocks[1] * op.blocks[2]
			products = append(products, Product{int(sides[0]), int(sides[1]), int(sides[2]), blocks})
		}
	}
	return products
}
