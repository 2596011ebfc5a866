import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { checkScreen, expect, ok, test } from './harness/index.ts'

test('a provider is added, tested and used, under its own models', async ({ page, model, startPerch }) => {
  const perch = await startPerch({ env: model.env })
  const session = await perch.session({ title: 'Tidy the parser' })
  await perch.open(page, '/app/m/local/providers')
  await page.getByRole('button', { name: /^Kimi/ }).click()
  await page.getByLabel('API key').fill('sk-quince')
  await page.getByLabel('Base URL').fill(`${model.url}/elsewhere`)
  await page.getByRole('textbox', { name: 'Haiku slot' }).fill('kimi-small')
  await page.getByRole('button', { name: 'Test', exact: true }).click()
  await expect(page.getByText('Check the base URL')).toBeInViewport()
  await page.getByLabel('Base URL').fill(model.url)
  await page.getByRole('button', { name: 'Test', exact: true }).click()
  await expect(page.getByText('kimi-k3 and kimi-small answered')).toBeInViewport()
  await checkScreen(page, 'providers-editor')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('button', { name: 'Remove kimi' })).toBeVisible()
  await checkScreen(page, 'providers')

  await perch.open(page, session.path)
  await page.getByRole('button', { name: /^Model:/ }).click()
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^kimi / })
    .click()
  await page.getByRole('button', { name: /^kimi-small/ }).click()
  await perch.until(session.id, ({ spec }) => spec.model === 'haiku')

  await perch.open(page)
  await page.getByRole('link', { name: 'New session', exact: true }).click()
  await page.getByRole('button', { name: /^Model:/ }).click()
  await page.getByRole('dialog').getByRole('button', { name: /^kimi/ }).first().click()
  await page.getByRole('button', { name: 'Close' }).click()
  await expect(page.getByRole('button', { name: /^Model.*kimi-k3/ })).toBeVisible()
  await page.getByRole('button', { name: /^Mode:/ }).click()
  await expect(page.getByRole('menuitemradio', { name: /^Plan/ })).toBeVisible()
  await expect(page.getByRole('menuitemradio', { name: /^Auto/ })).toHaveCount(0)

  await perch.stop()
  rmSync(join(perch.data, 'secrets.json'))
  await perch.start()
  await perch.open(page, '/app/m/local/providers')
  await page.getByRole('button', { name: /Its key is missing/ }).click()
  await expect(page.getByText('lacks its key')).toBeInViewport()
  await checkScreen(page, 'providers-key-missing')
  await page.getByLabel('API key').fill('sk-medlar')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('button', { name: /^kimi kimi-k3/ })).toBeVisible()
})

test('a picture that the model draws shows in the chat', async ({ page, model, startPerch }) => {
  const dataURL = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 640, height: 480 })
    Object.assign(canvas.getContext('2d')!, { fillStyle: 'teal' }).fillRect(0, 0, 640, 480)
    return canvas.toDataURL()
  })
  const picture = { type: 'image_generation_call', result: dataURL.split(',')[1], revised_prompt: 'A teal field' }
  const upstream = createServer(async (request, response) => {
    const output = (await text(request)).includes('"image_generation"') ? [picture] : []
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify({ status: 'completed', output }))
  }).listen(0, '127.0.0.1')
  await once(upstream.unref(), 'listening')

  const perch = await startPerch({ env: model.env })
  const base_url = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`
  const models = [{ slot: 'default', name: 'painter' }]
  const body = { name: 'studio', api: 'responses', base_url, models, pictures: true }
  await ok(perch.api.POST('/api/v1/providers', { body }))
  const { id, path } = await perch.session({ account: 'studio', title: 'A banner' })
  await perch.open(page, path)
  await perch.prompt(id, 'Draw a teal field.')
  await perch.until(id, ({ turn }) => turn?.outcome === 'completed')
  await expect(page.locator('main img')).toBeInViewport()
  await expect(page.locator('main img')).toHaveJSProperty('naturalWidth', 640)
  await checkScreen(page, 'providers-picture')
})
