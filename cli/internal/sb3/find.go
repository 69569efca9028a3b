package sb3

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/usage"
)

const (
	modelExtension      = ".zip"
	normalizerExtension = ".pkl"
	// zooNormalizer is in a folder of its own, beside the models of one of the RL Zoo's experiments.
	zooNormalizer = "vecnormalize.pkl"
)

// findModel returns the file that a user means, whose .zip may be left out.
func findModel(typed string) (string, error) {
	typed = filepath.Clean(typed)
	for _, path := range []string{typed, typed + modelExtension} {
		if isFile(path) {
			return path, nil
		}
	}
	if stat, err := os.Stat(typed); err == nil && stat.IsDir() {
		return "", usage.Errorf("%s is a directory; name the .zip that model.save wrote%s",
			typed, suchAs(filesIn(typed, modelExtension)))
	}
	hint := usage.Hint(typed, filesIn(filepath.Dir(typed), modelExtension), "check the path")
	return "", usage.Errorf("there is no model at %s; %s", typed, hint)
}

// checkpointName matches what CheckpointCallback calls a model. Its groups are the prefix and the step.
var checkpointName = regexp.MustCompile(`^(.*)_(\d+)_steps\.zip$`)

// findNormalizer returns the VecNormalize file that is sure to be a model's, or "" if none is.
func findNormalizer(modelPath string) string {
	dir, name := filepath.Split(modelPath)
	dir = filepath.Clean(dir)
	if match := checkpointName.FindStringSubmatch(name); match != nil {
		if own := filepath.Join(dir, match[1]+"_vecnormalize_"+match[2]+"_steps.pkl"); isFile(own) {
			return own
		}
	}
	found := zooNormalizers(dir, name)
	if len(filesIn(dir, modelExtension)) == 1 { // Otherwise it may be another model's.
		found = append(found, filepath.Join(dir, "vec_normalize.pkl"), filepath.Join(dir, zooNormalizer))
	}
	found = slices.DeleteFunc(found, func(path string) bool { return !isFile(path) })
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// zooNormalizers returns where the RL Zoo would keep the file of a model in dir. Its folder is
// named after the environment, as the final model is, and holds the experiment's config.yml.
// The best model and the checkpoints share that file.
func zooNormalizers(dir, modelName string) (paths []string) {
	isShared := modelName == "best_model.zip" || checkpointName.MatchString(modelName)
	entries, _ := os.ReadDir(dir) // What cannot be listed is not found.
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		if entry.Name()+modelExtension == modelName || isShared && isFile(filepath.Join(folder, "config.yml")) {
			paths = append(paths, filepath.Join(folder, zooNormalizer))
		}
	}
	return paths
}

// filesIn returns the paths of a directory's files that have some extension.
func filesIn(dir, extension string) (paths []string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed is not found.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == extension {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// suchAs ends some advice with the first few of the files that it may apply to.
func suchAs(paths []string) string {
	const mostListed = 3
	if len(paths) == 0 {
		return ""
	}
	return ", such as " + strings.Join(paths[:min(len(paths), mostListed)], " or ")
}

func isFile(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.Mode().IsRegular()
}
