import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { launchOptions } from './harness/browser.ts'
import { checkScreen, expect, fakeClaude, test } from './harness/index.ts'

const microphone = ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream']
test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, ...microphone] } })

test('speech reaches the composer as text, and outlasts a failed try', async ({ page, startPerch }) => {
  const heard: Buffer[] = []
  const transcriber = createServer(async (request, response) => {
    const body = await buffer(request)
    const wav = body.subarray(body.indexOf('RIFF'))
    heard.push(wav.subarray(44, 44 + wav.readUInt32LE(40)))
    if (heard.length === 1) response.writeHead(503).end('still loading')
    else response.end(JSON.stringify({ text: ' run the tests\n' }))
  }).listen(0, '127.0.0.1')
  await once(transcriber.unref(), 'listening')

  const perch = await startPerch({ env: fakeClaude() })
  const { id, path } = await perch.session()
  await perch.open(page, path)
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const composer = page.locator('textarea')
  await composer.fill('Please')

  await button('Dictate').tap()
  await expect(page.getByRole('dialog')).toContainText('Install whisper.cpp')
  await checkScreen(page, 'voice-setup')
  await page.getByText('A server').tap()
  await page.getByLabel('URL').fill(`http://127.0.0.1:${(transcriber.address() as AddressInfo).port}`)
  await button('Save').tap()
  await expect(page.getByRole('dialog')).toBeHidden()

  await button('Dictate').tap()
  await expect(page.getByRole('timer')).not.toHaveText(/0:0[012]/)
  await checkScreen(page, 'voice-listening')
  await button('Done').tap()
  await expect(page.getByRole('dialog')).toContainText('still loading')
  await button('Try again').tap()
  await expect(composer).toHaveValue('Please run the tests')
  expect((await perch.state(id)).turn).toBeUndefined()

  const samples = Array.from({ length: heard[1]!.length / 2 }, (_, i) => heard[1]!.readInt16LE(2 * i))
  expect(heard[1]!.equals(heard[0]!)).toBe(true)
  expect(samples.length).toBeGreaterThan(16_000)
  expect(samples.some((sample) => sample > 1000)).toBe(true)

  await perch.open(page, '/app/new')
  await button('Dictate').tap()
  await expect(page.getByRole('timer')).not.toHaveText('0:00')
  await button('Done').tap()
  await expect(composer).toHaveValue('run the tests')

  await perch.open(page, '/app/settings')
  const row = page.getByRole('button', { name: /^Voice/ })
  await expect(row).toContainText('Transcribed by 127.0.0.1')
  await row.tap()
  await page.getByRole('button', { name: /off$/ }).tap()
  await expect(row).not.toContainText('Transcribed by')
})
