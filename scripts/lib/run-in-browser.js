// Plays an exported game in headless Chromium, prints its log, and exits with its exit code.
// Usage: node run-in-browser.js FOLDER [GODOT'S ARGUMENT...]
const { chromium } = require('playwright-core');
const { createServer } = require('node:http');
const serve = require('serve-handler');

async function play([folder, ...args]) {
  const server = createServer((request, response) => serve(request, response, { public: folder }));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--enable-unsafe-swiftshader'] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.on('console', (message) => console.log(message.text()));
  const crashed = new Promise((_, reject) => page.on('pageerror', reject).on('crash', reject));
  const query = new URLSearchParams(args.map((argument) => ['arg', argument]));
  await page.goto(`http://127.0.0.1:${server.address().port}/?${query}`);
  const exited = page.waitForFunction(() => 'exitCode' in window, null, { polling: 200, timeout: 0 });
  await Promise.race([exited, crashed]);
  return page.evaluate(() => window.exitCode);
}

play(process.argv.slice(2)).then(process.exit, (error) => {
  console.log(`ERROR: ${error.stack ?? 'the page has crashed'}`);
  process.exit(1);
});
