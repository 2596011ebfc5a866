import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { expect, fakeClaude, test } from './harness/index.ts'

test('the agent starts while a prompt is typed, in the launcher and in a parked chat', async ({ page, startPerch }) => {
  const perch = await startPerch({ env: fakeClaude() })
  const runs = () => readdirSync(join(perch.data, 'runs'))
  const chat = chatOn(page)
  await perch.open(page, `/app/new?dir=${encodeURIComponent(perch.project())}`)
  const prompt = page.getByRole('textbox', { name: 'Prompt' })
  await prompt.fill('say ')
  await expect(() => expect(runs()).toHaveLength(1)).toPass()
  const early = runs()
  await prompt.fill('say héllo ✓ there, in several pieces')
  await chat.button('Start').click()
  await chat.said('héllo ✓ there, in several pieces')
  expect(runs()).toEqual(early)

  const id = new URL(page.url()).pathname.split('/').at(-1)!
  await chat.idle()
  await perch.change(id, { archived: true })
  await perch.until(id, ({ process }) => process === 'parked')
  await perch.change(id, { archived: false })
  await chat.write()
  await chat.message.fill('say aga')
  await perch.until(id, ({ process }) => process === 'running')
  await chat.send('say again')
  await chat.said('again')
})
