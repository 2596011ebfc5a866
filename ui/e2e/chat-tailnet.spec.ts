import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { expect, script, test } from './harness/index.ts'

test('a phone on the tailnet drives the real Claude Code', async ({ tailnet, model }) => {
  const perch = await tailnet.serve('studio', { env: model.env })
  const page = await tailnet.phone()
  const chat = chatOn(page)
  const dir = perch.project('shop')
  const prompt = script(
    'Set it up',
    { text: 'Före — the first half 🪶 ', gate: 'tailnet-reply', more: 'and the second half.', run: 'touch allowed' },
    { run: 'touch denied' },
    { text: 'I was told: {{result}}', ask: [{ text: 'Which database?', choices: ['Postgres', 'SQLite'] }] },
    { text: 'You chose: {{result}}' },
  )

  await test.step('start, with no login and a checked certificate', async () => {
    const response = await page.goto(tailnet.url('studio'))
    expect(await response!.securityDetails()).toMatchObject({ protocol: 'TLS 1.3' })
    await page.getByRole('link', { name: 'New session' }).tap()
    await page.getByRole('textbox', { name: 'Prompt' }).fill(prompt)
    await chat.button(/^Choose a folder/).tap()
    await page.getByRole('textbox', { name: 'Path' }).fill('~/shop/')
    await chat.button('Use this folder').tap()
    await expect(chat.button(/^Folder: shop/)).toBeVisible()
    await chat.button('Start').tap()
  })

  await test.step('stream, and reload in the middle of the reply', async () => {
    await expect(chat.replies).toHaveText('Före — the first half 🪶')
    await page.reload()
    await expect(chat.replies).toHaveText('Före — the first half 🪶')
    await model.release('tailnet-reply')
    await expect(chat.replies).toHaveText('Före — the first half 🪶 and the second half.')
  })

  await test.step('approve', async () => {
    await expect(chat.card).toContainText('touch allowed')
    expect(existsSync(join(dir, 'allowed'))).toBe(false)
    await chat.answer('Allow')
    await expect.poll(() => existsSync(join(dir, 'allowed'))).toBe(true)
  })

  await test.step('deny, with a reason that reaches the model', async () => {
    await expect(chat.card).toContainText('touch denied')
    await chat.answer('Deny with a note')
    await chat.card.getByRole('textbox').fill('Not on a Friday')
    await chat.answer('Deny')
    await chat.said(/I was told: .*Not on a Friday/s)
  })

  await test.step('answer a question', async () => {
    await chat.card.getByRole('radio', { name: 'SQLite' }).check()
    await chat.answer('Answer')
    await chat.said(/You chose: .*SQLite/s)
    await chat.idle()
    expect(existsSync(join(dir, 'denied'))).toBe(false)
  })
})
