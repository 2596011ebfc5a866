import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { checkScreen, expect, test } from './harness/index.ts'

const token = '424242:made-up_made-up_made-up_made-up_123'

test('a bot is connected, and a person paired and revoked', async ({ page, startPerch }) => {
  const from = { id: 7, first_name: 'Tester', username: 'tester' }
  const updates = [{ update_id: 1, message: { from, chat: { id: 7, type: 'private' }, text: '/start' } }]
  const api = createServer((request, response) => {
    const method = request.url!.split('/').pop()!
    if (method === 'getUpdates' && updates.length === 0) return
    const results: Record<string, unknown> = { getMe: { username: 'studio_bot' }, setMyCommands: true }
    response.end(
      JSON.stringify({ ok: true, result: method === 'getUpdates' ? updates.splice(0) : (results[method] ?? {}) }),
    )
  }).listen(0, '127.0.0.1')
  await once(api.unref(), 'listening')

  const perch = await startPerch({
    args: ['--telegram-api', `http://127.0.0.1:${(api.address() as AddressInfo).port}`],
  })
  const button = (name: string) => page.getByRole('button', { name })
  await perch.open(page, '/app/settings')
  await page.getByRole('link', { name: 'Telegram' }).tap()
  await page.getByLabel('Token').fill('my bot')
  await button('Connect').tap()
  await expect(page.getByText('That is not one bot')).toBeVisible()
  await checkScreen(page, 'telegram-token')
  await page.getByLabel('Token').fill(` ${token} `)
  await button('Connect').tap()

  await expect(page.getByText('Tester (@tester)')).toBeVisible()
  await expect(page.getByRole('switch', { name: 'Send detail' })).not.toBeChecked()
  await checkScreen(page, 'telegram-waiting')
  await page.goBack()
  await page.getByRole('link', { name: 'Telegram A pairing code is waiting' }).tap()
  await button('Approve').tap()
  await page.getByRole('switch', { name: 'Send detail' }).tap()
  await expect(page.getByRole('switch', { name: 'Send detail' })).toBeChecked()
  await button('Revoke').tap()
  await expect(page.getByText('Nobody yet')).toBeVisible()
  await button('Disconnect').tap()
  await page.getByRole('dialog').getByRole('button', { name: 'Disconnect' }).tap()
  await expect(page.getByLabel('Token')).toHaveValue('')
})
