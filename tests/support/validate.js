// Prints the errors that Khronos's validator finds in each file, as JSON.
const fs = require("fs");
const validator = require("gltf-validator");

async function errors(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
  return report.issues.messages.filter((issue) => issue.severity === 0);
}

Promise.all(process.argv.slice(2).map(errors)).then((all) => console.log(JSON.stringify(all.flat())));
