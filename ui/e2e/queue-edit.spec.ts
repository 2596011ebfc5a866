import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, test } from './harness/index.ts'

test('a queued prompt waits while it is edited, and a lost editor is reported', async ({ page, fake }) => {
  const chat = chatOn(page)
  const prompt = page.getByRole('textbox', { name: 'Prompt' })
  const { id, path } = await fake.session({ prompt: 'wait first' })
  await fake.until(id, ({ turn }) => turn)
  for (const text of ['say Old.; wait second', 'say Untouched.']) await fake.prompt(id, text)
  await fake.open(page, path)
  async function editAsTurnEnds(text: string, gate: string) {
    const held = page.waitForResponse(/\/hold/)
    await chat.button(/^Edit 1/).click()
    await held
    await prompt.fill(text)
    writeFileSync(join(fake.home, `gate-${gate}`), '')
  }

  await editAsTurnEnds('say New.; wait second', 'first')
  await fake.until(id, ({ status }) => status === 'waiting')
  await page.reload()
  await chat.button('Close').click()
  await expect(page.getByText('Save your changes, or discard them.')).toBeVisible()
  await expect(prompt).toHaveValue('say New.; wait second')
  await checkScreen(page, 'chat-edit')
  await chat.button('Save').click()
  await chat.said('New.')

  await page.route('**/hold', (route, request) =>
    route.continue(request.method() === 'PUT' ? { url: `${request.url()}?seconds=1` } : {}),
  )
  await editAsTurnEnds('say Half', 'second')
  const { pauses, turn } = await fake.until(id, ({ pauses }) => pauses?.[0]?.owner === 'trouble')
  expect([pauses![0]!.code, turn!.number]).toEqual(['edit_abandoned', 2])
  await chat.button('Discard changes').click()
  await chat.said('Untouched.')
  await expect(chat.replies.filter({ hasText: 'Old.' })).toHaveCount(0)
})
