package assets

import (
	"fmt"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
)

// CopyMap copies a ROS map's YAML file, and the image that it names, into dir.
// filepath.Join(dir, filepath.Base(source)) is then the same map.
func CopyMap(source, dir string) error {
	return copyTo(dir, "map", source, gatherMap)
}

func gatherMap(b *bundle, source string) error {
	original, err := rosmap.Find(source)
	if err != nil {
		return err
	}
	description, err := b.add(source, "-")
	if err != nil {
		return err
	}
	image, err := b.add(original.Image(), "-")
	if err != nil {
		return fmt.Errorf("its image %q: %w", original.Image(), err)
	}
	description.data, err = rosmap.WithImage(description.data, image.name)
	return err
}
