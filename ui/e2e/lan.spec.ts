import { chromium } from '@playwright/test'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { launchOptions } from './harness/browser.ts'
import { checkScreen, expect, fakeClaude, phone, test } from './harness/index.ts'
import { program } from './harness/programs.ts'

const address = 'https://192.168.77.1:7718'
const network = `ip link set lo up && ip link add name lan0 type veth peer name lan1 &&
  ip address add 192.168.77.1/24 dev lan0 && ip link set lan0 up && ip link set lan1 up && exec "$0" serve`

/** Runs a server and a browser in a user namespace of their own, which has a private address. */
async function startOnLAN() {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'perch-lan')))
  const env = {
    ...process.env,
    ...fakeClaude(),
    ...{ HOME: home, FAKE_CLAUDE_HOME: home, PERCH_HOSTNAME: 'studio', PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
    ...{ OPENCODE_BIN: join(home, 'not-installed'), CODEX_BIN: join(home, 'not-installed') },
  }
  const binary = program('cmd/perch')
  const server = spawn('unshare', ['-rn', 'sh', '-c', network, binary], { env, stdio: ['ignore', 'ignore', 'inherit'] })
  await expect.poll(() => fs.existsSync(join(home, '.perch/local-url')), { timeout: 60_000 }).toBe(true)

  const enter = ['-t', `${server.pid}`, '-U', '-n', '--preserve-credentials']
  const executablePath = join(home, 'chromium')
  const real = 'executablePath' in launchOptions ? launchOptions.executablePath : chromium.executablePath()
  fs.writeFileSync(executablePath, `#!/bin/sh\nexec nsenter ${enter.join(' ')} '${real}' "$@"\n`, { mode: 0o700 })
  const browser = await chromium.launch({ executablePath, args: launchOptions.args })
  return {
    home,
    browser,
    perch: (...args: string[]) => execFileSync('nsenter', [...enter, binary, ...args], { env, encoding: 'utf8' }),
    async stop() {
      await browser.close()
      server.kill('SIGINT')
      await once(server, 'exit')
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}

test('a device on the LAN gives the PIN, chats, copies and is signed out', async () => {
  const lan = await startOnLAN()
  try {
    const owner = await lan.browser.newPage(phone)
    const page = await lan.browser.newPage({ ...phone, ignoreHTTPSErrors: true })
    const chat = chatOn(page)
    const pin = page.getByLabel('PIN', { exact: true })
    const faults: Error[] = []
    page.on('pageerror', (error) => faults.push(error))

    await owner.goto(lan.perch('open', '--print').trim().replace('/#', '/app/settings#'))
    await owner.getByRole('link', { name: /^LAN access/ }).tap()
    await owner.getByLabel('New PIN').fill('123456')
    await owner.getByRole('button', { name: 'Turn on' }).tap()
    await expect(owner.getByRole('alert')).toContainText('among the first')
    await checkScreen(owner, 'lan-off')
    await owner.getByLabel('New PIN').fill('480 952')
    await owner.getByRole('button', { name: 'Turn on' }).tap()
    await expect(owner.getByText(address, { exact: true })).toBeVisible()
    await expect(owner.getByText(JSON.parse(lan.perch('lan', '--json')).fingerprint)).toBeVisible()

    await page.goto(address)
    await pin.fill('480953')
    await chat.button('Sign in').tap()
    await expect(page.getByRole('alert')).toContainText('The PIN is wrong')
    await checkScreen(page, 'lan-pin')
    await pin.fill('480952')
    await chat.button('Sign in').tap()

    await page.getByRole('link', { name: 'New session' }).tap()
    await page.getByRole('textbox', { name: 'Prompt' }).fill('say Over the LAN')
    await chat.button(/^Choose a folder/).tap()
    await page.getByRole('textbox', { name: 'Path' }).fill(lan.home)
    await chat.button('Use this folder').tap()
    await chat.button('Start').tap()
    await chat.said('Over the LAN')
    await chat.idle()
    await chat.button('Copy reply').tap()
    await expect(chat.button('Copied')).toBeVisible()
    await chat.message.press('Control+V')
    await expect(chat.message).toHaveValue('Over the LAN')

    await checkScreen(owner, 'lan-on')
    await owner.getByRole('button', { name: /^Sign .* out$/ }).tap()
    await expect(pin).toBeVisible()
    expect(faults).toEqual([])
  } finally {
    await lan.stop()
  }
})
