<!-- @component Adds or changes a provider. The key is kept nowhere on the device. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Group from '$lib/ui/Group.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Select from '$lib/ui/Select.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import Switch from '$lib/ui/Switch.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import Offered from './Offered.svelte'
  import { windowOf } from './window'

  interface Props {
    machine: Machine
    start: Schemas['Provider'] | Schemas['ProviderPreset']
    stored?: Schemas['Provider']
    onclose: () => void
  }

  const { machine, start, stored, onclose }: Props = $props()
  const SLOTS = { default: 'Model', opus: 'Opus slot', sonnet: 'Sonnet slot', haiku: 'Haiku slot' }
  const APIS = [
    { value: 'responses', label: "OpenAI's Responses" },
    { value: 'messages', label: "Anthropic's Messages" },
  ]
  const id = $props.id()
  const [saving, testing] = [new Task(), new Task()]
  const first = untrack(() => start)
  const form = $state({
    name: first.name,
    api: first.api,
    base_url: first.base_url,
    key: '',
    pictures: !!first.pictures,
    models: Object.entries(SLOTS).map(([slot, label]) => {
      const model = first.models.find((model) => model.slot === slot)
      return { slot, label, name: model?.name ?? '', window: String(model?.window ?? '') }
    }),
  })
  const problem = $derived(saving.problem ?? testing.problem)
  const keyHint = $derived(
    stored?.problem
      ? 'Missing. Empty if it needs none'
      : stored?.has_key
        ? 'Stored. Leave empty to keep it'
        : 'Empty if it needs none',
  )
  let answered = $state('')

  function draft(): Schemas['NewProvider'] {
    const { name, api, base_url, key, pictures } = form
    const models = form.models.map(({ slot, name, window }) => ({
      slot,
      name,
      window: windowOf(window),
    }))
    return {
      name,
      api,
      base_url,
      models,
      key: stored && !stored.problem && !key ? undefined : key,
      pictures: pictures && api === 'responses',
    }
  }

  function use({ name, window }: Schemas['OfferedModel']) {
    const main = form.models.find(({ slot }) => slot === 'default')
    if (main) Object.assign(main, { name, window: String(window ?? '') })
  }

  function test() {
    ;[answered, saving.problem] = ['', undefined]
    return testing.run(async () => {
      const { models, duration_ms } = await call(machine.api.POST('/api/v1/providers/test', { body: draft() }))
      answered = `${models.join(' and ')} answered in ${duration_ms} ms.`
    })
  }

  async function save(event: Event) {
    event.preventDefault()
    const send = () =>
      stored
        ? machine.api.PUT('/api/v1/providers/{name}', { params: { path: { name: stored.name } }, body: draft() })
        : machine.api.POST('/api/v1/providers', { body: draft() })
    if (await saving.run(() => call<unknown>(send()))) onclose()
  }

  const reveal = (element: Element) => element.scrollIntoView({ block: 'nearest' })
</script>

<Sheet open title={stored?.name ?? 'New provider'} {onclose}>
  <form {id} onsubmit={save} oninput={() => (answered = '')}>
    {#if !stored}<Field label="Name" required maxlength={40} bind:value={form.name} />{/if}
    <Field
      label="API key"
      type="password"
      mono
      placeholder={keyHint}
      hint={stored?.problem?.detail}
      bind:value={form.key}
    />
    <Field label="Base URL" inputmode="url" mono required bind:value={form.base_url} />
    <Select label="API" options={APIS} bind:value={form.api} />
    {#key form.base_url}<Offered {machine} {draft} onpick={use} />{/key}
    {#each form.models as model (model.slot)}
      {const main = $derived(model.slot === 'default')}
      <div class="model" role="group" aria-label={model.label}>
        <Field label={model.label} mono required={main} placeholder={main ? '' : 'The same'} bind:value={model.name} />
        <Field
          label="Window"
          inputmode="numeric"
          pattern="[0-9 ,.]*"
          placeholder="128000"
          disabled={!model.name}
          bind:value={model.window}
        />
      </div>
    {/each}
    <small class="muted">A window is in tokens. Claude Code gives its small jobs to the Haiku slot.</small>
    {#if form.api === 'responses'}
      <Group>
        <Switch
          label="Pictures"
          hint="Let the model draw and edit with the provider's image tool, which is billed apart."
          checked={form.pictures}
          onchange={(checked) => (form.pictures = checked)}
        />
      </Group>
    {/if}
    {#if problem}
      <div {@attach reveal}><ProblemNote {problem} /></div>
    {:else if answered}
      <p role="status" {@attach reveal}>{answered}</p>
    {/if}
  </form>
  {#snippet footer()}
    <Button busy={testing.busy} onclick={test}>Test</Button>
    <Button variant="primary" type="submit" form={id} busy={saving.busy}>Save</Button>
  {/snippet}
</Sheet>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s4);
  }
  .model {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 6.5rem;
    gap: var(--s3);
  }
</style>
