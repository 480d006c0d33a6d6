const SCRIPT = `count=$1; shift
for i in $(seq $count); do
  echo "$(date) $(git rev-parse HEAD)" >> ../loop.log
  output=$(cat prompt.md | "$@" 2>&1 | tee -a ../loop.log)
  echo "$output" | grep -q '<promise>COMPLETE</promise>' && exit 0
  echo "$output" | grep -q '<promise>STUCK</promise>' && exit 2
done; echo $i`;

/** The loop that onloop replaces. It prints how many iterations it ran. */
export const bashLoop = (iterations, ...agent) => ["bash", "-c", SCRIPT, "bash", `${iterations}`, ...agent];

export function commitPrompt(stage) {
  stage.write("prompt.md", "Do the next thing.\n");
  stage.git("add", ".");
  stage.git("commit", "-qm", "Add the prompt");
}
